"""Questions put to a workspace. Nothing here changes it."""
