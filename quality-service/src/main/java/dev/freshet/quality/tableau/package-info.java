/** Mines hold and fail tableaux by greedy set cover. */
package dev.freshet.quality.tableau;
