"Phases, timers and notes for GPU code, over libkernscope.so."
module Kernscope

export @phase, @timer, note, timer_table, reset_timers, wait_for_timers

const LIBRARY = "libkernscope.so"
const CUDA_PACKAGE = Base.PkgId(Base.UUID("052768ef-5323-5732-b1bb-66c8b64840ba"), "CUDA")
const IS_PROFILED = Ref(false)

function library_path()
    haskey(ENV, "KERNSCOPE_LIBRARY") && return ENV["KERNSCOPE_LIBRARY"]
    # This file is in PREFIX/share/kernscope/julia/Kernscope/src, unless Pkg has copied it.
    prefixes = [joinpath(@__DIR__, fill("..", 5)...)]
    command = Sys.which("kernscope")
    command === nothing || push!(prefixes, dirname(dirname(realpath(command))))
    paths = filter(isfile, [joinpath(prefix, "lib", LIBRARY) for prefix in prefixes])
    return isempty(paths) ? LIBRARY : first(paths)
end

function __init__()
    # Once it is loaded, each ccall finds it by its bare name.
    if Base.Libc.Libdl.dlopen(library_path(); throw_error = false) === nothing
        error("cannot load $(library_path()); set KERNSCOPE_LIBRARY to the path of $LIBRARY")
    end
    IS_PROFILED[] = @ccall(LIBRARY.kernscope_is_profiled()::Cint) != 0
end

# A range must end on the thread that began it. The task is never set free again, since an @async
# within the range may rely on its staying too.
pin_task() = current_task().sticky = true

task_key() = UInt(pointer_from_objref(current_task()))

function enter_phase(name::Union{AbstractString,Symbol})
    IS_PROFILED[] || return
    pin_task()
    @ccall LIBRARY.kernscope_phase_enter(String(name)::Ptr{UInt8}, task_key()::UInt)::Cvoid
end

function leave_phase()
    IS_PROFILED[] || return
    @ccall LIBRARY.kernscope_phase_leave(task_key()::UInt)::Cvoid
end

"""
    @phase name expression

A named range for a profiler to time. Gives the expression's value.
"""
macro phase(name, expression)
    # Unlike `try`, this form opens no scope, so assignments are seen afterwards.
    quote
        enter_phase($(esc(name)))
        $(Expr(:tryfinally, esc(expression), :(leave_phase())))
    end
end

stream_handle(stream::Union{Ptr,Integer}) = Ptr{Cvoid}(UInt(stream))
stream_handle(stream) = stream_handle(stream.handle)

function current_stream()
    cuda = get(Base.loaded_modules, CUDA_PACKAGE, nothing)
    # Asking CUDA.jl before there is a context would create one.
    if cuda === nothing || @ccall(LIBRARY.kernscope_has_context()::Cint) == 0
        return C_NULL
    end
    return stream_handle(Base.invokelatest(cuda.stream))::Ptr{Cvoid}
end

function begin_timer(name::Union{AbstractString,Symbol}, stream)
    handle = stream_handle(stream)
    pin_task()
    @ccall LIBRARY.kernscope_timer_begin(String(name)::Ptr{UInt8}, handle::Ptr{Cvoid})::Ptr{Cvoid}
end

end_timer(timer) = @ccall LIBRARY.kernscope_timer_release(timer::Ptr{Cvoid})::Cvoid

"""
    @timer name [stream] expression

A phase that is also timed, with no sync, and has a row in [`timer_table`](@ref). The stream is a
`CuStream` or a handle; by default it is the task's in CUDA.jl. Gives the expression's value.
"""
macro timer(name, stream, expression)
    quote
        local stream = $(esc(stream))
        local timer = begin_timer($(esc(name)), stream)
        $(Expr(:tryfinally, esc(expression), :(GC.@preserve stream end_timer(timer))))
    end
end

macro timer(name, expression)
    return esc(:($Kernscope.@timer $name $current_stream() $expression))
end

"Attaches a number to the open phase or, outside any, to the run."
function note(name::Union{AbstractString,Symbol}, number::Real)
    if number isa Integer && typemin(Int64) <= number <= typemax(Int64)
        @ccall LIBRARY.kernscope_note_integer(String(name)::Ptr{UInt8}, number::Int64)::Cvoid
    else
        @ccall LIBRARY.kernscope_note(String(name)::Ptr{UInt8}, number::Float64)::Cvoid
    end
end

"Waits for the timers that have ended, and gives their table. It then does not print at exit."
function timer_table()
    text = @ccall(LIBRARY.kernscope_timers_table()::Ptr{UInt8})
    text == C_NULL && throw(OutOfMemoryError())
    table = unsafe_string(text)
    @ccall LIBRARY.kernscope_free(text::Ptr{UInt8})::Cvoid
    return table
end

"Reads all timers that have ended."
wait_for_timers() = @ccall(LIBRARY.kernscope_timers_wait()::Cvoid)

"Clears the table."
reset_timers() = @ccall(LIBRARY.kernscope_timers_reset()::Cvoid)

end
