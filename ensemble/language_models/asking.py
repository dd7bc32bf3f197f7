"""Sends many prompts side by side, within a limit and a cap, and waits when the server says so."""

import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from ensemble.language_models.connection import Connection, EndpointError, Reply, Setback
from ensemble.language_models.prompts import Prompt
from ensemble.language_models.replies import Outcome, Reading

FIRST_PAUSE = 0.5
"""Seconds before a second attempt, where the server names none. It doubles each time."""
_LONGEST_PAUSE = 30
_LONGEST_WAIT = 3600
_ATTEMPTS = 3
"""At one prompt on which the server fails."""
_SETBACKS_IN_A_ROW = 7
_FAILURES_IN_A_ROW = 10
_TICK = 0.5
_THREADS = 256
"""More than any limit. A thread is started only when none is idle."""


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class Cap:
    requests: int | None = None
    tokens: int | None = None

    def allows(self, requests: int, tokens: float) -> bool:
        too_many = self.requests is not None and requests > self.requests
        too_long = self.tokens is not None and tokens > self.tokens
        return not (too_many or too_long)


class Asker:
    """Works through prompts in order.

    `keep` gets replies by their prompts' names, with what they cost. It is called before their places are given to
    other prompts, so a process that is killed loses only what was in flight.
    `slots` says how many requests may be in flight. It is asked twice a second, and may raise to stop the work.
    """

    def __init__(
        self,
        connection: Connection,
        keep: Callable[[dict[str, Reply], Usage], None],
        slots: Callable[[], int],
        cap: Cap,
        used: Usage,
    ) -> None:
        self._connection, self._keep, self._slots, self._cap, self._used = connection, keep, slots, cap, used
        self._waiting: deque[tuple[str, Prompt]] = deque()
        self._flying: dict[Future[Reply | Setback], tuple[str, Prompt]] = {}
        self._attempts: Counter[str] = Counter()
        self._resume_at = 0.0
        self._setbacks = self._failures = 0
        self._is_probing = True
        self._underestimate = 1.0
        """The most by which a prompt's tokens have passed our guess."""

    def ask(self, prompts: Mapping[str, Prompt]) -> bool:
        """False if the cap left some of them unasked."""
        self._waiting.extend(prompts.items())
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                self._work(pool)
            finally:
                # What is in flight is paid for, however the work ended.
                while self._flying:
                    self._collect(may_stop=False)
        return not self._waiting

    def _work(self, pool: ThreadPoolExecutor) -> None:
        slots, look_at = 0, 0.0
        while self._flying or (self._waiting and self._can_afford_next()):
            if time.monotonic() >= look_at:
                slots, look_at = self._slots(), time.monotonic() + _TICK
            # The first request goes alone, so that a wrong key or model costs one.
            while self._may_send(min(slots, 1) if self._is_probing else slots):
                name, prompt = self._waiting.popleft()
                self._flying[pool.submit(self._connection.send, prompt)] = name, prompt
            if self._flying:
                self._collect(may_stop=True)
            else:
                pause = self._resume_at - time.monotonic()
                time.sleep(pause if 0 < pause < _TICK else _TICK)

    def _may_send(self, slots: int) -> bool:
        has_room = len(self._flying) < slots and time.monotonic() >= self._resume_at
        return has_room and bool(self._waiting) and self._can_afford_next()

    def _can_afford_next(self) -> bool:
        """Counts each request that has no reply yet at the most that it may cost."""
        prompts = [prompt for _, prompt in (*self._flying.values(), self._waiting[0])]
        reserved = sum(prompt.tokens * self._underestimate + self._connection.reply_tokens for prompt in prompts)
        return self._cap.allows(self._used.requests + len(prompts), self._used.tokens + reserved)

    def _collect(self, may_stop: bool) -> None:
        done, _ = wait(self._flying, _TICK, FIRST_COMPLETED)
        replies: dict[str, Reply] = {}
        cost, fault = Usage(len(done)), None
        for future in done:
            name, prompt = self._flying.pop(future)
            try:
                result = future.result()
                reply = self._after_setback(name, prompt, result) if isinstance(result, Setback) else result
                if reply:
                    replies[name] = reply
                    cost = cost.plus(Usage(0, reply.input_tokens, reply.output_tokens))
                    self._note(prompt, reply)
            except EndpointError as error:
                fault = error
        if done:
            self._used = self._used.plus(cost)
            self._keep(replies, cost)
        if fault and may_stop:
            raise fault

    def _note(self, prompt: Prompt, reply: Reply) -> None:
        self._underestimate = max(self._underestimate, reply.input_tokens / prompt.tokens)
        if reply.reading.outcome != Outcome.FAILED:
            self._setbacks = self._failures = 0
            self._is_probing = False
            return
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW:
            raise EndpointError(f"{self._failures} prompts in a row failed. {reply.reading.text}")

    def _after_setback(self, name: str, prompt: Prompt, setback: Setback) -> Reply | None:
        """Put the prompt back and pause all sending, or else give the prompt up."""
        now = time.monotonic()
        if not setback.is_general:
            self._attempts[name] += 1
            if self._attempts[name] >= _ATTEMPTS:
                return Reply(Reading(Outcome.FAILED, setback.cause))
        elif now >= self._resume_at:  # those that were in flight together count as one
            self._setbacks += 1
        tries = self._setbacks if setback.is_general else self._attempts[name]
        pause = min(FIRST_PAUSE * 2 ** (tries - 1), _LONGEST_PAUSE) if setback.wait is None else setback.wait
        # A server that says when to come back is alive, and gets more patience.
        if self._setbacks >= _SETBACKS_IN_A_ROW * (1 if setback.wait is None else 10):
            raise EndpointError(f"Gave up after {self._setbacks} attempts. {setback.cause}")
        if pause > _LONGEST_WAIT:
            raise EndpointError(f"The endpoint asks for a wait of {pause / 60:,.0f} minutes. Retry the job then.")
        self._waiting.appendleft((name, prompt))
        self._resume_at = max(self._resume_at, now + pause)
        return None


def ask_once(connection: Connection, prompt: Prompt) -> Reply:
    """For a person who is waiting: only an option that the server lacks earns another attempt."""
    for _ in range(_SETBACKS_IN_A_ROW):
        result = connection.send(prompt)
        if isinstance(result, Reply):
            return result
        cause = result.cause
        if result.wait != 0:
            break
    raise EndpointError(cause)
