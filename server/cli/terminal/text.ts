import { eastAsianWidth } from 'get-east-asian-width';

const PLAIN = /^[ -~]*$/;
/** Whatever could move the cursor, change the terminal's state or reorder a line. */
const CONTROL = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;

/** Writes control characters as JSON's escapes, so JSON on one line keeps its meaning. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Other people's text, on one line and harmless to a terminal. */
export function oneLine(text: string): string {
  return PLAIN.test(text) ? text : escapeControls(text.replace(/[\t\r\n]+/g, ' '));
}

/** In terminal cells, of which a Chinese character takes two. */
export function widthOf(text: string): number {
  if (PLAIN.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += cellsOf(character);
  return width;
}

/** Cuts out the middle, because names tend to differ at their ends. */
export function cutTo(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = [...text];
  const tail = fitting(characters.toReversed(), (width - 1) >> 1)
    .reverse()
    .join('');
  return `${fitting(characters, width - 1 - widthOf(tail)).join('')}…${tail}`;
}

function fitting(characters: string[], width: number): string[] {
  let [count, used] = [0, 0];
  for (const character of characters) {
    used += cellsOf(character);
    if (used > width) break;
    count += 1;
  }
  return characters.slice(0, count);
}

function cellsOf(character: string): number {
  return character < '\u0300' ? 1 : INVISIBLE.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);
}
