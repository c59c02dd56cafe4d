"""Uses a mix as the source of a Grain pipeline, and resumes Grain's own iterator."""

import grain

import rondel

web = grain.MapDataset.range(600).map(lambda number: f"web-{number}")
code = [f"code-{number}" for number in range(200)]
data = rondel.MixedDataset({"web": web, "code": code}, rondel.Mix({"web": 3, "code": 1}))
batches = grain.MapDataset.source(data).map(str.upper).batch(4).to_iter_dataset()

first = iter(batches)
print(*next(first))
state = first.get_state()

resumed = iter(batches)
resumed.set_state(state)
print(*next(resumed))
