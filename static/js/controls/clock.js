export function asClock(minutes) {
  const seconds = Math.floor(minutes * 60 + 1e-6);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
