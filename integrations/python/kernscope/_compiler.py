import sys


def is_compiling() -> bool:
    """Whether PyTorch is tracing the caller. It cannot tell before 2.3, or before its import."""
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and hasattr(compiler, "is_compiling") and compiler.is_compiling()
