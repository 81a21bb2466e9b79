"""Made-up transcripts, with about the mix of records and sizes that real ones have."""

import itertools
import random
import string
from datetime import timedelta

from analyzer.hook import advise

WORDS = "the a of handler request value config index parse return test build cache user list error for if".split()  # noqa: SIM905
COMMANDS = [
    "git status",
    "git diff --stat | tail -5",
    "ls src/{}",
    "grep -rn {} src | head",
    "make test 2>&1 | tail -30",
]


def names():
    """Distinct words that read as names."""
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return map("".join, itertools.product(syllables, repeat=3))


def stumble(session, name):
    session.bash(f"./{name} push --target prod", fails="Error: unknown flag: --target")
    session.bash(f"./{name} push --env prod", prints="pushed")


def work(session, chance, steps):
    text = "\n".join(" ".join(chance.choices(WORDS, k=9)) for _ in range(400))
    session.prompt(text[:200])
    for _ in range(steps):
        usage = dict.fromkeys(string.ascii_lowercase, 100)
        said = {"role": "assistant", "content": [{"type": "text", "text": text[:400]}], "usage": usage}
        session.record("assistant", message=said)
        session.record("progress", data={"type": "hook_progress", "output": text[:1500]})
        session.record("attachment", attachment={"type": "reminder", "content": text[:600]})
        size, kind, word = chance.randrange(500, 9000), chance.random(), chance.choice(WORDS)
        if kind < 0.03:
            session.bash("make test", fails=text[: size // 3] + "\n1 failed")
        elif kind < 0.4:
            output = text[: size // 3]
            call = session.use("Bash", {"command": chance.choice(COMMANDS).format(word)})
            session.result(call, output, toolUseResult={"stdout": output})
        else:
            tool = chance.choice(["Read", "Edit"])
            call = session.use(tool, {"file_path": f"{session.cwd}/src/{word}.py"})
            session.result(call, text[:size] if tool == "Read" else "Updated.", toolUseResult={"file": text[:size]})


def history(world, sessions, steps, causes):
    """Sessions over ten projects, every third of which makes one of so many mistakes."""
    chance, mistakes = random.Random(1), list(itertools.islice(names(), causes))
    for number in range(sessions):
        session = world.session(world.root / f"project{number % 10}")
        work(session, chance, steps)
        if number % 3 == 0:
            stumble(session, chance.choice(mistakes))
    return world.claude / "projects"


def huge(world, size):
    """One transcript of this many bytes, mostly progress records."""
    session = world.session()
    work(session, random.Random(2), 20)
    for _ in range(400):
        session.record("progress", data={"type": "agent_progress", "output": "word " * 2000})
    block = session.path.read_bytes()
    with session.path.open("ab") as file:
        for number in range(size // len(block)):
            file.write(block.replace(b"toolu_", b"toolu_%d_" % number))
    return session


def brief(world):
    return advise.context({"hook_event_name": "SessionStart", "cwd": str(world.project), "client": "claude"})


def project(world, sessions, *, briefed=False):
    """One project with a lesson for every five sessions.

    One lesson in twenty was taught by a skill, whose program stays in use. One in fifty is about `make test`, which
    many sessions run. Most of the others fall dormant. If the sessions are `briefed`, the history is learned a tenth
    at a time, and each session is told what was known by then.
    """
    chance, mistakes = random.Random(3), list(itertools.islice(names(), sessions // 5))
    skills = {name: world.skill(name, f"Run `./{name} push --target <name>`.\n") for name in mistakes[::20]}
    in_use, told = itertools.cycle(skills), ""
    world.clock -= timedelta(minutes=sessions)
    for number in range(sessions):
        if briefed and number % max(sessions // 10, 1) == 0 and number:
            world.run("replay")
            told = brief(world)
        session, name = world.session(), mistakes[number // 3 % len(mistakes)]
        if told:
            session.told(told)
        work(session, chance, 6)
        session.bash(" && ".join(f"./{next(in_use)} status" for _ in range(3)))
        if number % 3:
            continue
        if name in skills:
            session.load(skills[name])
        if name in mistakes[1::50]:
            session.bash(f"make test --{name}", fails=f"make: unrecognized option '--{name}'", code=2)
            session.bash("make test", prints="passed")
        else:
            stumble(session, name)
