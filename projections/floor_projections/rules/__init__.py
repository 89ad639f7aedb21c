"""The judgements, as pure functions: which cases are gone, which tools are proven, the gate."""
