"""Other people's programs: fetching one that is missing, and running one as a child."""
