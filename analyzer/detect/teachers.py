"""The documents that told an agent to make a call."""

import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from analyzer.attempts import Difference
from analyzer.clients.events import Call
from analyzer.clients.reader import Reader
from analyzer.correction import Correction
from analyzer.detect import signatures
from analyzer.detect.failure import Failure
from analyzer.documents import catalog, disk, examples, sites
from analyzer.documents.catalog import Document
from analyzer.model import Teacher
from analyzer.project.paths import Place
from analyzer.shell.programs import BYSTANDERS, INTERPRETERS

MOST_SKILLS = 12  # only the skills loaded last can have taught a call

# An error of these kinds blames a word that a document can hold.
_OF_A_WORD = ("option", "script", "subcommand", "value", "field", "column", "table", "renamed")


@dataclass(frozen=True, slots=True)
class Source:
    teacher: Teacher
    document: Document
    text: str
    reached: bool  # the agent had it in view, or its client loads such a file unasked


@dataclass
class Shelf:
    """The documents that stood around one call."""

    reader: Reader
    call: Call
    place: Place

    @cached_property
    def sources(self) -> list[Source]:
        found: dict[str, Source] = {}
        loads = [skill for skill in self.reader.skills if skill.offset < self.call.offset][-MOST_SKILLS:]
        for skill in loads:
            files = catalog.markdown_below(skill.folder)
            own = next((path for path in files if path.lower() == f"{skill.folder}/skill.md".lower()), "")
            teacher = Teacher(own or f"{skill.folder}/SKILL.md", skill.name, skill.at, signatures.edition(skill))
            found[teacher.path] = self._source(teacher, True, skill.body)
        opened = [path for path in self.reader.opened if catalog.is_document(path) or _is_a_guide(path, self.place)]
        beside = [path for skill in loads for path in catalog.markdown_below(skill.folder)]
        for path in (*opened, *beside, *catalog.of_project(self.place.checkout)):
            if path not in found:
                reached = path in opened or os.path.basename(path).lower() in catalog.INSTRUCTION_FILES
                found[path] = self._source(Teacher(path, Document(path).name), reached)
        return list(found.values())

    def _source(self, teacher: Teacher, reached: bool, as_loaded: str = "") -> Source:
        text = text_of(teacher.path) or as_loaded
        return Source(teacher, Document(teacher.path, self.place.checkout), text, reached)

    def to_mend(self, correction: Correction) -> list[Source]:
        return [source for source in self.sources if sites.find(source.text, correction, source.document).taught]

    def teaching(self, failure: Failure) -> list[Source]:
        """Those that hold the failed command, with the word that its error blames."""
        if failure.blames == "tool" or (failure.blames == "parameter" and failure.call.tool.startswith("mcp__")):
            return [source for source in self.sources if _names_in_code(source.text, failure.word)]
        if failure.call.tool.startswith("mcp__"):
            tool = failure.call.tool.rpartition("__")[2]
            return [source for source in self.sources if _names_a_tool(source.text, tool)]
        command = failure.command
        if not command or not failure.head:
            return []
        word = failure.word if failure.blames in _OF_A_WORD else ""
        is_everywhere = command.program in BYSTANDERS or (command.name[0] in INTERPRETERS and len(failure.head) < 2)
        if not word and is_everywhere and failure.blames != "program":
            return []
        head = list(failure.head if word or failure.blames == "program" else command.head)
        if failure.blames == "path":
            word = failure.word.rpartition("/")[2]
        return [source for source in self.sources if sites.teaches(source.text, head, word)]

    def lists(self, failure: Failure, found: Difference) -> bool:
        """Whether a document that teaches the failed command has a later one as a step of its own."""
        later = found.working.command
        head = [word for word in later.argv if word in (*later.head, *found.new)] if later else []
        return bool(head) and any(
            sites.teaches(source.text, head) for source in self.teaching(failure) if source.reached
        )


def _is_a_guide(path: str, place: Place) -> bool:
    """Any other Markdown file of the project that the agent read may have taught it, but not a record of the past."""
    inside = place.relative(path) or ""
    return inside.endswith(".md") and not re.search(r"(?i)change|history|plan|adr|decision|release|\d{4}", inside)


def _names_a_tool(text: str, tool: str) -> bool:
    return any(example.in_code and word[0].endswith(tool) for word, example in examples.taught_words(text, tool))


def _names_in_code(text: str, name: str) -> bool:
    return any(example.in_code and word[0].strip("\"'") == name for word, example in examples.taught_words(text, name))


@lru_cache(maxsize=1024)
def text_of(path: str) -> str:
    return disk.read_or_empty(Path(path))


def forget() -> None:
    """Documents may have changed since the last run."""
    text_of.cache_clear()
    catalog.forget()
