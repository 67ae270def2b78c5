using Kernscope

function total(count)
    note("edges", count)
    return sum(sqrt, 1:count)
end

for step in 1:3
    @timer "step#$step" @phase "total" total(100_000)
end
