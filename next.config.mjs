import { PHASE_DEVELOPMENT_SERVER } from 'next/constants.js';

/** Next fixes the base path when it builds. `server/http/base-path.ts` puts the real one in its place. */
const basePath = '/LOCKWATCH_BASE_PATH';

/** @type {(phase: string) => import('next').NextConfig} */
export default (phase) => ({
  turbopack: { root: import.meta.dirname },
  // Each script is a request, and a browser makes only six at once over HTTP/1.1.
  experimental: { turbopackChunking: { minChunkSize: 150_000, maxMergeChunkSize: 300_000 } },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  ...(phase === PHASE_DEVELOPMENT_SERVER
    ? { rewrites: async () => [{ source: '/api/:path*', destination: 'http://127.0.0.1:4780/api/:path*' }] }
    : { output: 'export', basePath, env: { BASE_PATH: basePath } }),
});
