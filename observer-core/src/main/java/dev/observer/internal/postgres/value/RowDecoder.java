package dev.observer.internal.postgres.value;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Selection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the rows of one shape. */
public final class RowDecoder {

    private final Layout layout;
    private final int width;
    private final int[] fields;
    private final List<Function<String, Object>> decoders;

    /** The rows' texts have their fields in {@code order}, which for a partition may differ from the shape's. */
    public RowDecoder(StoredLayout shape, List<String> order, Selection selection, Naming naming) {
        Assert.isTrue(
                order.size() == shape.columns().size() && order.containsAll(shape.names()),
                "the columns do not fit the shape");
        this.layout = Layout.of(
                shape.table(),
                shape.visibleNames(selection, naming),
                shape.key(),
                selection.isKeysOnly(shape.table(), naming));
        this.width = Math.max(1, order.size());
        this.fields = layout.columns().stream().mapToInt(order::indexOf).toArray();
        List<String> names = shape.names();
        this.decoders = layout.columns().stream()
                .map(name -> ValueDecoders.of(
                        shape.columns().get(names.indexOf(name)).type()))
                .toList();
    }

    public Layout layout() {
        return layout;
    }

    @Nullable
    public Object[] decode(@Nullable String row) {
        Assert.isTrue(row != null, "a row is missing");
        return decodeFields(RowTextParser.row(requireNonNull(row)));
    }

    @Nullable
    public Object[] decodeFields(List<@Nullable String> texts) {
        Assert.isTrue(Math.max(1, texts.size()) == width, "the row does not fit the shape");
        @Nullable Object[] values = new Object[fields.length];
        for (int i = 0; i < values.length; i++) {
            String text = texts.get(fields[i]);
            values[i] = text == null ? null : decoders.get(i).apply(text);
        }
        return values;
    }
}
