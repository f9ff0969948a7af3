"""Each result as a person sees it."""
