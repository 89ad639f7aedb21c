"""What writes the tables.

The follower folds each batch into the facts: `results`, `slices`, `catalogs` and `reports`. It
notes in `dirt` what that outdates, and the refresher then brings `cells` and `tools` up to date.

A plan is kept from when the tables were empty and all indexes looked alike. So a query is written
to leave one choice: `OFFSET 0` fixes the order of a join, and `|| ''` or a `SELECT` around a value
hides a condition from the indexes.
"""
