"""The talk over HTTP, with FastAPI: routes, guards, the classroom and its processes."""
