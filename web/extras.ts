/** The text of a file that `scripts/extras.ts` put beside the page. */
export async function fetchExtra(name: string): Promise<string> {
  const response = await fetch(`extras/${name}`).catch(() => {
    throw new Error('the site could not be reached');
  });
  if (!response.ok) throw new Error(`the site answered ${String(response.status)}`);
  return response.text();
}
