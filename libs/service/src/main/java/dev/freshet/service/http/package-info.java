/** Error responses, request limits and the public JSON encoding. */
package dev.freshet.service.http;
