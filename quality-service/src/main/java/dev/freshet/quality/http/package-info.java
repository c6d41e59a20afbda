/** The HTTP resources under /v1/quality. */
package dev.freshet.quality.http;
