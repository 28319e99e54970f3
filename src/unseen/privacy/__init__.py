"""The stage before learning: a real word stays only where it is shown to be safe."""
