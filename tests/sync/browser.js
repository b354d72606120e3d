// Stands in for $BROWSER. Like a real one it opens an idle connection and asks for an icon, and then it consents.
import { connect } from 'node:net';

const address = new URL(process.argv[2]);
const callback = new URL(address.searchParams.get('redirect_uri'));
const idle = connect(callback.port, callback.hostname).on('error', () => {});
await fetch(new URL('/favicon.ico', callback));
await fetch(new URL('?code=stale&state=of-another-sign-in', callback));
await fetch(address);
idle.destroy();
