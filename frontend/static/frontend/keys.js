// Keys work in any layout: a letter of another alphabet, or an AZERTY digit, counts as the key that it is on.
export function keyOf({ key, code, shiftKey }) {
  if (key.length > 1 || /[a-z0-9?/ ]/i.test(key)) return key.length > 1 ? key : key.toLowerCase();
  return code === "Slash" ? "/?"[Number(shiftKey)] : (/^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? key);
}
