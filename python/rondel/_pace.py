"""Makes `Trainer`'s learning rate, and the end of its run, follow the turn and not the step."""

# mypy: disable-error-code="import-not-found"

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from rondel._place import Place


class Pace(NamedTuple):
    """A schedule counts *ticks*. A tick is the turns in a step of the run's first launch."""

    tick: int
    # The turn at which the run ends, and the ticks up to there.
    end: int
    ticks: int
    # The arguments that these came from.
    max_steps: int
    warmup_steps: float

    @classmethod
    def of(cls, place: Place, args: Any, saved: Mapping[str, Any]) -> "Pace":
        """`place` is at the turn of the `saved` state, which is empty for a first launch."""
        step = place.stride * args.gradient_accumulation_steps
        steps, warmup = saved.get("steps", 0), args.warmup_steps
        # States of version 1 have only their steps, and Trainer's own `max_steps`.
        tick = saved.get("tick", max(round(place.turn / steps), 1) if steps else step)
        old_end = saved.get("end", min(saved.get("max_steps", 0) * tick, len(place.data)))

        if args.max_steps <= 0:
            end = len(place.data)
        elif args.max_steps == saved.get("max_steps") or args.max_steps * step == old_end:
            end = old_end
        else:
            end = _end_of(place, args, steps)
        if end > len(place.data):
            raise ValueError(
                f"max_steps ends the run at turn {end}, but the plan has {len(place.data)}"
            )

        # Whoever has scaled the warm-up to a new batch means today's steps.
        if warmup >= 1 and warmup * step == saved.get("warmup_steps", 0) * tick:
            tick = step
        if (tick, end) == (saved.get("tick"), saved.get("end")):
            return cls(tick, end, saved["ticks"], args.max_steps, warmup)
        # Turns that make no batch for every rank make no tick.
        whole = end - (end - place.turn) % place.stride
        return cls(tick, end, max(-(-whole // tick), 1), args.max_steps, warmup)


def _end_of(place: Place, args: Any, steps: int) -> int:
    """The turn at which Trainer's count of steps reaches `max_steps`."""
    accumulation = args.gradient_accumulation_steps
    last = steps + -(-place.batches // accumulation)
    if args.max_steps > last:
        raise ValueError(f"max_steps is {args.max_steps}, but the plan ends at step {last}")
    return place.shard.turn_after(min(max(args.max_steps - steps, 0) * accumulation, place.batches))


class ByTurn:
    """Stands in for a scheduler, and keeps it at the tick of the next turn to be trained on."""

    def __init__(self, scheduler: Any, place: Place, pace: Pace) -> None:
        self.scheduler, self._place, self._pace = scheduler, place, pace

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("scheduler"), name)

    def step(self) -> None:
        """Trainer calls this when it has fetched a step's batches, and none of the next."""
        self.move_to(self._place.handed)

    def move_to(self, batch: int) -> None:
        from torch.optim.lr_scheduler import LambdaLR

        scheduler, tick = self.scheduler, tick_of(self._place, self._pace, batch)
        if isinstance(scheduler, LambdaLR):  # Its rate depends on nothing but its count.
            scheduler.last_epoch = tick - 1
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")
            for _ in range(scheduler.last_epoch, tick):
                scheduler.step()


def tick_of(place: Place, pace: Pace, batch: int) -> int:
    """The tick in which a batch of the pass starts."""
    turn = place.shard.turn_after(batch)
    if batch == place.batches:
        return min(-(-turn // pace.tick), pace.ticks)
    turn = next((stop for start, stop in place.data.skip if start <= turn < stop), turn)
    return min(turn // pace.tick, pace.ticks - 1)
