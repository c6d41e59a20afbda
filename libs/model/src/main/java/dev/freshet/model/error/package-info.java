/** Error codes, their categories and the exception that carries them. */
package dev.freshet.model.error;
