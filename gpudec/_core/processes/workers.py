"""The one way in which gpudec starts a process. A worker holds one object, and runs calls on it in order.

multiprocessing would run the user's script again in each, and a forked child hangs once its parent has used GL.
concurrent.futures cannot send a call to a given worker, and hangs if one is killed while it sends a result.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from gpudec._core.errors import Error
from gpudec._core.processes.channel import Channel, inherited_pipe
from gpudec._core.processes.notices import notices_to, notify

Result = TypeVar("Result")

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; from gpudec._core.processes.workers import serve; serve(int(sys.argv[1]))"
)
# numpy would start a thread a core in every worker, and Mesa warns about each device that it cannot open.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "EGL_LOG_LEVEL": "fatal"}
WORKER_FLAG = "--as-worker"  # for the programs of the Windows ZIP
_is_own_bundle = False
_MOST_HANDLES = 60  # Windows waits for at most 63 at once, so more are asked in turn
_PAUSE = 0.001  # seconds


class WorkerDiedError(Error):
    pass


class Call(Generic[Result]):
    result: Result

    def __init__(self) -> None:
        self.is_done = False

    def finish(self, result: Result) -> None:
        self.result, self.is_done = result, True


class LocalWorker:
    """Does the work in this process, at once."""

    def __init__(self, instance: object) -> None:
        self._instance = instance

    def call(self, method: Callable[..., Result], *arguments: object) -> Call[Result]:
        call: Call[Result] = Call()
        call.finish(method(self._instance, *arguments))
        return call


class Worker:
    def __init__(self, make_instance: Callable[..., object], *channels: Channel, is_silent: bool = False) -> None:
        """The channels become the worker's, and are the arguments of `make_instance`."""
        self.pipe, theirs = Pipe()  # its death closes the other end
        self._owed: deque[Call[Any]] = deque()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        try:
            self._outbox.put(pickle.dumps((make_instance, channels)))
            handles = [theirs.fileno(), *(handle for channel in channels for handle in channel.handles)]
            command = ["-P", "-c", _PROGRAM, str(theirs.fileno()), *map(os.path.abspath, sys.path)]
            if _is_own_bundle:
                command = [WORKER_FLAG, str(theirs.fileno())]
            output = subprocess.DEVNULL if is_silent else None
            self._process = _start_python(command, handles, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        finally:
            theirs.close()
            for channel in channels:
                channel.close()
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._sender.start()

    def call(self, method: Callable[..., Result], *arguments: object) -> Call[Result]:
        call: Call[Result] = Call()
        self._owed.append(call)
        self._outbox.put(pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL))
        return call

    def receive(self) -> None:
        """Waits for the next result. An Error that a call raised is raised here, and ends the worker."""
        try:
            result, notices = self.pipe.recv()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            status = self._process.returncode
            raise WorkerDiedError(f"a worker process died (status {status}); run the command again to resume") from None
        for notice in notices:
            notify(notice)
        if isinstance(result, Error):
            raise result
        self._owed.popleft().finish(result)

    def result_of(self, call: Call[Result]) -> Result:
        while not call.is_done:
            self.receive()
        return call.result

    def kill(self) -> None:
        """Any thread may, even while another waits for a result."""
        self._process.kill()

    def stop(self) -> None:
        self.kill()
        self._process.wait()
        self._outbox.put(None)
        self._sender.join()
        self.pipe.close()

    def _send(self) -> None:
        """In a thread, so that the caller never waits for a worker that is still starting."""
        with suppress(OSError):  # if it has died, receiving will tell
            while message := self._outbox.get():
                self.pipe.send_bytes(message)


def wait_for_any(workers: Sequence[Worker]) -> None:
    """Until some call is done."""
    pipes = [worker.pipe for worker in workers]
    groups = [pipes[first : first + _MOST_HANDLES] for first in range(0, len(pipes), _MOST_HANDLES)]
    ready = wait(pipes) if len(groups) < 2 else []
    while not ready:
        ready = [pipe for group in groups for pipe in wait(group, _PAUSE)]
    for worker in workers:
        if worker.pipe in ready:
            worker.receive()


def can_start_workers() -> bool:
    """Not from inside another program, which starting `sys.executable` would run again."""
    is_python = not getattr(sys, "frozen", False) and os.path.basename(sys.executable or "").lower().startswith(
        "python"
    )
    return is_python or _is_own_bundle


def start_as_bundle() -> None:
    """Says that `sys.executable` is gpudec itself, and takes WORKER_FLAG."""
    global _is_own_bundle
    _is_own_bundle = True


def expect_batches() -> None:
    """For a process that takes megabytes and thousands of tuples, frees them, and takes them again."""
    gc.set_threshold(50_000)
    bytes(30 << 20)  # once glibc has freed so large a block, it keeps smaller ones for reuse


if sys.platform == "win32":

    def _start_python(arguments: list[str], handles: list[int], **streams: Any) -> subprocess.Popen[bytes]:
        """In a virtual environment, `sys.executable` is only a launcher, which is slower and hides the process."""
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [sys.executable if _is_own_bundle else getattr(sys, "_base_executable", sys.executable), *arguments],
            env=_ENVIRONMENT | os.environ | {"__PYVENV_LAUNCHER__": sys.executable},
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which Ctrl-C does not reach
            **streams,
        )

else:

    def _start_python(arguments: list[str], handles: list[int], **streams: Any) -> subprocess.Popen[bytes]:
        """It inherits a blocked Ctrl-C, which is left to this process."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            environment = _ENVIRONMENT | os.environ
            return subprocess.Popen([sys.executable, *arguments], env=environment, pass_fds=handles, **streams)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def serve(handle: int) -> None:
    """What a worker's process runs."""
    pipe = inherited_pipe(handle)
    messages: SimpleQueue[bytes] = SimpleQueue()

    def receive() -> None:  # in a thread, so that even a busy worker ends with its parent
        try:
            while True:
                messages.put(pipe.recv_bytes())
        finally:
            os._exit(1)

    threading.Thread(target=receive, daemon=True).start()
    notices: list[str] = []
    with suppress(ConnectionError), notices_to(notices.append):
        try:
            make_instance, channels = pickle.loads(messages.get())
            instance = make_instance(*channels)
            while True:
                method, arguments = pickle.loads(messages.get())
                pipe.send((method(instance, *arguments), notices))
                notices.clear()
        except Error as error:
            pipe.send((error, notices))
