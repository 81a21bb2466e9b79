"""One call to its findings: ask each family, then apply the rules that hold for all of them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from posixpath import join, normpath

from analyzer.clients.events import Call, seconds
from analyzer.clients.reader import Reader
from analyzer.detect import anomalies, usage
from analyzer.detect.episode import WINDOW, Episode
from analyzer.detect.families import Family
from analyzer.detect.fault import Fault
from analyzer.detect.recognition import recognise
from analyzer.detect.teaching import teaches
from analyzer.hook.places import checkout_of, project_of
from analyzer.model import UNFIXED, Finding
from analyzer.safety import bypass
from analyzer.safety.words import Unquotable
from analyzer.shell.parse import parse
from analyzer.shell.programs import BYSTANDERS

MOST_SKILLS = 12  # only the skills loaded last can have taught a call
MOST_SECONDS = 600  # a longer wait for one call is a person's absence, not the cost of a mistake


@lru_cache(maxsize=256)
def whereabouts(folder: str, start: str) -> tuple[str, str]:
    """A folder's project and checkout. Remembered for one run, since repositories come and go."""
    return project_of(folder, start), checkout_of(folder)


class Examiner:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.known: dict[Call, list[tuple[Family, Fault]]] = {}

    def fault(self, call: Call) -> Fault | None:
        """The definite fault in a call, if it has one."""
        faults = self.faults(call)
        return next((fault for _, fault in faults if not fault.loose), None) if faults else None

    def forget(self, calls: Iterable[Call]) -> None:
        for call in calls:
            self.known.pop(call, None)

    def findings(self, call: Call, following: Sequence[Call]) -> list[Finding]:
        """What a failed call is evidence of: the first family that knows its fix speaks for it."""
        if not call.command and not self.faults(call):
            return []
        later = [c for c in following if _came_after(c, call) and c.state not in ("pending", "cancelled")]
        found: list[Finding] = []
        for family, fault in self.faults(call):
            with suppress(Unquotable):
                episode = self._episode(fault, later)
                if finding := family.explain(episode):
                    finding.family = family.__name__.rpartition(".")[2]
                    finding.one_off |= not finding.fixes and _tried_out(fault)
                    found.append(self._complete(finding, episode))
                    if finding.fixes or finding.bypass:
                        break
        if not any(finding.fixes or finding.bypass for finding in found):
            episode = self._episode(Fault(call, "", "", ""), later)
            with suppress(Unquotable):
                if (finding := anomalies.explain(episode)) and (finding.bypass or not found):
                    found.append(self._complete(finding, episode))
        found = [f for f in found if f.fixes or f.bypass or f.skill or not f.one_off]  # a probe, unless it was taught
        return [max(found, key=lambda finding: (bool(finding.fixes), bool(finding.bypass)))] if found else []

    def faults(self, call: Call) -> list[tuple[Family, Fault]]:
        if call not in self.known and call.state != "pending":
            self.known[call] = recognise(call)
        return self.known.get(call, [])

    def _episode(self, fault: Fault, later: list[Call]) -> Episode:
        folder = normpath(join(fault.call.cwd, fault.command.folder if fault.command else ""))
        return Episode(fault, later, *whereabouts(folder, self.reader.session.cwd), self.fault)

    def _complete(self, finding: Finding, episode: Episode) -> Finding:
        call = episode.call
        fixes = [later for later in episode.later if later.id in finding.fixes]
        finding.project, finding.session = episode.project, self.reader.session.id
        finding.bypass = finding.bypass or bypass.skipped(call, fixes) or bypass.in_text(finding.remedy)
        if finding.bypass:
            finding.advice = f"`{finding.problem}` failed, and what worked {finding.bypass}."
            finding.fixes, finding.swap, finding.base = [], None, min(finding.base, UNFIXED)
            finding.remedy = finding.resolution = finding.note = finding.use = ""
        elif fixes:
            finding.use = "" if finding.use == finding.avoid else finding.use
            finding.fixes += _goal_reached(fixes, episode)
            finding.hold = finding.hold or bypass.risk(call, fixes)
            spent = [call, *episode.until(fixes[0])]
            ends = [*(later.at for later in spent[1:]), fixes[0].at]
            finding.calls_lost = len(spent)
            finding.seconds_lost = sum(
                min(seconds(c.at, end), MOST_SECONDS) for c, end in zip(spent, ends, strict=True)
            )
        finding.advised = self.reader.advised.get(finding.lesson, "~") <= (fixes[0].at if fixes else call.at)
        for skill in [skill for skill in self.reader.skills if skill.offset < call.offset][-MOST_SKILLS:]:
            if finding.trigger and teaches(skill, finding, call):
                finding.skill, finding.skill_name, finding.skill_loaded = skill.folder, skill.name, skill.at
                finding.details["edition"] = usage.edition(skill)
            if skill.name == call.skill:
                finding.during = skill.folder
        return finding


def _tried_out(fault: Fault) -> bool:
    """A program called by its absolute path is most often the project's own build, being tested with bad input."""
    return bool(fault.command and fault.command.argv[0].startswith("/"))


def _goal_reached(fixes: list[Call], episode: Episode) -> list[str]:
    """Where a fix only uncovered the next error, the call in which the same command then went through."""
    if fixes[-1].state == "ok" and not episode.fault_of(fixes[-1]):
        return []
    names = {command.name for command in parse(fixes[-1].command) if command.program not in BYSTANDERS}
    after = (call for call in episode.successes(within=WINDOW) if call.offset > fixes[-1].offset)
    return [call.id for call in after if any(command.name in names for command in parse(call.command))][:1]


def _came_after(later: Call, failed: Call) -> bool:
    same_batch = later.reply and later.reply == failed.reply
    return later.agent == failed.agent and later.offset > failed.result_offset and not same_batch
