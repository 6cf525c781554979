import { messageOf, Refusal } from '../refusal';

/** Plain words for the errors that match. The first match decides. */
export type Wording = [RegExp, string][];

/** What any kind of server can fail with. */
const OF_THE_NETWORK: Wording = [
  [
    /self.signed certificate|unable to (verify|get local issuer|get issuer)|certificate signature failure/,
    "The server's certificate is not signed by a trusted authority. Name that authority's file as ca in the config file.",
  ],
  [/does not match certificate/, "The server's certificate is for another host name."],
  [/certificate has expired/, "The server's certificate has expired."],
  [/certificate is not yet valid/, "The server's certificate is not valid yet."],
  [/alert certificate required/, 'The server asks for a client certificate. Name cert and key in the config file.'],
  [/alert (unknown ca|bad certificate|certificate)/, 'The server refused the client certificate.'],
  [/ENOTFOUND|EAI_AGAIN/, 'The host name was not found.'],
];

export function wordsFor(message: string, wording: Wording): string | undefined {
  return wording.find(([pattern]) => pattern.test(message))?.[1];
}

export function inPlainWords(error: unknown, ownWording: Wording): string {
  const message = messageOf(error);
  return wordsFor(message, [...OF_THE_NETWORK, ...ownWording]) ?? message;
}

export function sourceDown(problem?: string | null): Refusal {
  return new Refusal(503, 'source-down', problem ?? 'Lockwatch is still connecting.');
}
