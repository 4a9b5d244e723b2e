package dev.observer.internal.schema;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The elements of an array whose subscripts do not start at 1. Only its text tells where they do. */
public final class BoundedArray extends AbstractList<@Nullable Object> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ArrayList<@Nullable Object> elements;
    private final String text;

    public BoundedArray(List<@Nullable Object> elements, String text) {
        this.elements = new ArrayList<>(elements);
        this.text = text;
    }

    /** The text of such an array, as in {@code [0:1]={5,6}}; or any other value as it is. */
    public static Object orText(Object value) {
        return value instanceof BoundedArray array ? array.text : value;
    }

    @Override
    public @Nullable Object get(int index) {
        return elements.get(index);
    }

    @Override
    public int size() {
        return elements.size();
    }
}
