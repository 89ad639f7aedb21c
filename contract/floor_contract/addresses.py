"""Where things are sent."""

DEFAULT_PORT = 7878
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
API_PREFIX = "/api/granite-floor"
MESSAGES_PATH = "/api/messages"
SPOOLED_HEADER = "Floor-Spooled"  # Over HTTP or NATS: this waited, maybe since an earlier release.

SUBJECT = "granite-floor.event.v1"
STREAM = "GRANITE_FLOOR"
