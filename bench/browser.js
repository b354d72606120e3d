import { chromium } from 'playwright-core';

/** Chromium, kept from every host but this machine. */
const OPTIONS = {
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
};

export const launch = () => chromium.launch(OPTIONS);

/** @type {(folder: string, viewport: { width: number, height: number }) => Promise<import('playwright-core').BrowserContext>} */
export const launchWithProfile = (folder, viewport) =>
  chromium.launchPersistentContext(folder, { ...OPTIONS, viewport });
