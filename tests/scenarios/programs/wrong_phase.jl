# `julia wrong_phase.jl LIBRARY`: the wrong-phase scenario.

const library = ARGS[1]

launch(microseconds) = ccall((:gpu_launch, library), Cvoid, (Cint,), microseconds)
read_back() = ccall((:gpu_read_back, library), Cvoid, ())

function main()
    ccall((:gpu_warm_up, library), Cvoid, ())
    model = loss = 0.0
    for _ in 1:20
        model += @elapsed launch(4000)
        loss += @elapsed begin
            launch(100)
            read_back()
        end
    end
    println(model, " ", loss)
end

main()
