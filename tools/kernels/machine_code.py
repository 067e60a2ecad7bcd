"""Assembles the plain GEMMs for Hopper ahead, so that its driver need not compile them."""

import functools
from dataclasses import dataclass
from pathlib import Path

from checks.cached import SOURCE_ROOT, Job, run_all
from kernels.archives import Member, archives_of
from kernels.precisions import PRECISIONS
from kernels.tiers import HOPPER, PORTABLE, TENSOR
from kernels.tiles import WIDE
from kernels.variants import GEMM_KERNELS, VARIANTS, GemmKernel, Variant
from releases.kits import fetch_kit

_EDITED_PTX = SOURCE_ROOT / "build/machine_code"
# The commonest. Each adds to the size of every program.
_PRECISIONS = ("f32", "f64", "f16", "bf16", "tf32")

# Bits of launch/specialisation.hpp. A unit test holds these to what the library asks for.
_REGULAR = 1 << 30
_STRUCTURED = 1 << 31
_WITH_NARROW_OUTPUT = {"f16": _REGULAR | 4 << 13, "bf16": _REGULAR | 5 << 13}


@dataclass(frozen=True)
class _Module:
    variant: Variant
    specialisation: int

    @property
    def name(self) -> str:
        """As the launcher spells it."""
        return self.variant.name + (f" {self.specialisation}" if self.specialisation else "")

    @property
    def group(self) -> str:
        """Larger ones pack better, and take longer to unpack."""
        variant = self.variant
        input_bytes = PRECISIONS[variant.precision].input_bytes
        if "gemm" not in variant.group:
            return "helpers"
        if variant.tier == HOPPER and input_bytes == 2:
            return "hopper_2_bytes_{}x{}".format(*variant.sizes)
        return f"{variant.tier.name}_{input_bytes}_bytes"


def _serves_hopper(kernel: GemmKernel) -> bool:
    if kernel.tier == PORTABLE:
        return kernel.tile.method != "portable" or kernel.precision == "f32"
    return kernel.tier == HOPPER or (kernel.tier == TENSOR and kernel.precision not in WIDE)


def _plain_specialisations_of(kernel: GemmKernel) -> set[int]:
    if kernel.is_wide:
        return {0, _STRUCTURED}
    if kernel.tile.method not in ("vector", "warpgroup"):
        return {0}
    return {0, _REGULAR, _WITH_NARROW_OUTPUT.get(kernel.precision, _REGULAR)}


def _modules() -> list[_Module]:
    helpers = ("pack", "short_pack", "split_k_reduce")
    modules = {_Module(v, 0) for v in VARIANTS if v.group in helpers} | {
        _Module(kernel.variant(), specialisation)
        for kernel in GEMM_KERNELS
        if kernel.precision in _PRECISIONS and _serves_hopper(kernel)
        for specialisation in _plain_specialisations_of(kernel)
    }
    return sorted(modules, key=lambda module: module.name)


def _edited(module: _Module, ptx: str) -> str:
    """As launch/edit_ptx.cpp would give it to the driver."""
    ptx = ptx.replace(",(0);", f",({module.specialisation});")
    if module.variant.tier == HOPPER:
        return ptx
    return ".version 8.0\n.target sm_90\n" + ptx[ptx.index(".address_size") :].replace(
        "{.reg .b32 prior_grid;}", "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;"
    )


def _job_for(module: _Module, ptx: str, ptxas: Path) -> Job:
    edited = _edited(module, ptx)
    if "griddepcontrol.wait" not in edited:
        raise ValueError(f"{module.name} does not wait for the grid before it")
    file = _EDITED_PTX / f"{module.variant.name}.{module.specialisation}.ptx"
    file.write_text(edited)
    command = [str(ptxas), "-arch=sm_90a", "-Werror", "-o", "/dev/stdout", str(file)]
    return Job(command, functools.partial(list, [file]))


def machine_code_of(ptx: dict[Variant, str]) -> dict[str, bytes]:
    _EDITED_PTX.mkdir(parents=True, exist_ok=True)
    ptxas = next(fetch_kit("ptxas-12.9").rglob("ptxas"))
    modules = _modules()
    cubins = run_all([_job_for(module, ptx[module.variant], ptxas) for module in modules])
    return archives_of(
        Member(group=module.group, name=module.name, content=cubin)
        for module, cubin in zip(modules, cubins, strict=True)
    )
