"""What writes the tables.

The follower folds each batch into the facts: `results`, `slices`, `catalogs` and `reports`. It
notes in `dirt` what that outdates, and the refresher then brings `cells` and `tools` up to date.
"""
