"""Run folders: their files, settings and log. Nothing here trains or answers."""
