using Kernscope

const COUNT = 5000

phases() = for _ in 1:COUNT
    @phase "x" nothing
end

timers() = for _ in 1:COUNT
    @timer "x" nothing
end

for (name, run) in ("phase" => phases, "timer" => timers)
    println("$name\t", minimum(@elapsed(run()) for _ in 1:30) / COUNT * 1e9)
end
reset_timers()
