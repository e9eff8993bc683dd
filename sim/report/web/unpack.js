/**
 * Undoes `pack` of packing.cpp.
 * @param {string} text
 */
export async function unpack(text) {
  const letters = atob(text);
  const deflated = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) {
    deflated[index] = letters.charCodeAt(index);
  }
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 8;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < 8; plane++) {
    for (let index = 0; index < count; index++) {
      bytes[index * 8 + plane] = planes[plane * count + index];
    }
  }
  return new Float64Array(bytes.buffer);
}
