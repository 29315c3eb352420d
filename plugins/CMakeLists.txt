# A folder a plugin.
