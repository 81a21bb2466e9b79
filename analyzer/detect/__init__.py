"""Why a call failed, and which call fixed it."""
