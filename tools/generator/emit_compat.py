"""The declarations behind compat.h."""

from generator.classify import is_in_compat
from generator.cpp import condition, guarded
from generator.facts import Function


def _declaration(function: Function) -> tuple[str, str]:
    span = function.spans[0]
    test = condition(function.library, None, span.first)
    parameters = ", ".join(span.parameters)
    # As in NVIDIA's headers, C does not get the functions that take these C++ types.
    if "__half" in parameters or "__nv_bfloat16" in parameters:
        test += " && defined(__cplusplus)"
    text = f"{span.returns} {function.name}({parameters});\n"
    if "_v2" in function.name:
        text += f"#define {function.name.replace('_v2', '')} {function.name}\n"
    if function.name != function.stem:
        test += " && defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)"
        text += f"#define {function.stem} {function.name}\n"
    return test, text


def compat_declarations(functions: list[Function]) -> str:
    return guarded(sorted(_declaration(f) for f in functions if is_in_compat(f)))
