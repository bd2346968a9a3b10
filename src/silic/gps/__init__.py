"""From coordinates to stays, places, homes and their surroundings."""
