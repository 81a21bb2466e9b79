"""The skills that ship with skillmend. A receipt beside each copy holds the digest of what we wrote."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from analyzer import files
from analyzer.clients import claude

SOURCE = Path(__file__).with_name("skills")
RECEIPT = ".skillmend"


def folder() -> Path:
    return claude.personal_skills()[0]


def names() -> list[str]:
    return sorted(skill.parent.name for skill in SOURCE.glob("*/SKILL.md"))


def install() -> list[Path]:
    """Copy the skills in, and return those that were left alone because a person wrote, edited or deleted them."""
    kept = []
    for name in names():
        skill, content = folder() / name / "SKILL.md", (SOURCE / name / "SKILL.md").read_bytes()
        receipt = skill.with_name(RECEIPT)
        is_current = skill.is_file() and skill.read_bytes() == content
        is_new = not (skill.exists() or skill.is_symlink() or receipt.exists())  # a receipt alone means a deleted skill
        if not (is_current or is_new or _is_ours(skill)):
            kept.append(skill)
            continue
        skill.parent.mkdir(parents=True, exist_ok=True)
        if not is_current:
            files.replace(skill, content, 0o644)
        files.replace(receipt, _digest(skill), 0o644)
    return kept


def uninstall() -> list[Path]:
    """Remove our copies, and return those that stay because a person edited them."""
    kept = []
    for receipt in sorted(folder().glob(f"skillmend-*/{RECEIPT}")):
        if _is_ours(skill := receipt.with_name("SKILL.md")):
            skill.unlink()
        if skill.exists():
            kept.append(skill)
        receipt.unlink()
        with suppress(OSError):  # it holds other files
            receipt.parent.rmdir()
    return kept


def _is_ours(skill: Path) -> bool:
    receipt = skill.with_name(RECEIPT)
    return skill.is_file() and receipt.is_file() and receipt.read_bytes() == _digest(skill)


def _digest(skill: Path) -> bytes:
    return sha256(skill.read_bytes()).hexdigest().encode()
