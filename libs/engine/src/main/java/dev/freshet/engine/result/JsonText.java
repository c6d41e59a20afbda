package dev.freshet.engine.result;

/** A value of the type JSON. The engine also accepts trailing commas and non-finite numbers in it. */
public record JsonText(String text) {
    @Override
    public String toString() {
        return text;
    }
}
