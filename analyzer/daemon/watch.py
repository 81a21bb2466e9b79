"""File events for the queue's folder. They only shorten a wait: the daemon sweeps without them too."""

import os
import threading
from contextlib import suppress

from watchdog.events import FileCreatedEvent, FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from analyzer.hook import jobs, launch


class Watch(FileSystemEventHandler):
    def __init__(self) -> None:
        self.woken = threading.Event()
        self.observer = Observer()
        self.observer.start()
        self.inode = 0

    def on_any_event(self, event: FileSystemEvent) -> None:
        if os.fsdecode(event.dest_path or event.src_path).endswith((jobs.PENDING, launch.STOP)):
            self.woken.set()

    def renew(self) -> None:
        """Watch the folder that is there now. Where the system has no watches left, one try for it is enough."""
        with suppress(OSError):
            inode = os.stat(jobs.folder()).st_ino
            if inode != self.inode or not all(emitter.is_alive() for emitter in self.observer.emitters):
                self.inode = inode
                self.observer.unschedule_all()
                self.observer.schedule(self, jobs.folder(), event_filter=[FileCreatedEvent, FileMovedEvent])

    def wait(self, seconds: float) -> None:
        self.woken.wait(seconds)
        self.woken.clear()

    def close(self) -> None:
        self.observer.stop()
        self.observer.join()
