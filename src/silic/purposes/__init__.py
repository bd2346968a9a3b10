"""Purposes for visits that have none: from timing, recurrence and nearby places."""
