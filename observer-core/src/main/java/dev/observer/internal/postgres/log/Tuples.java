package dev.observer.internal.postgres.log;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A row as logical decoding sends it: the number of its columns, and for each a mark and perhaps its text in UTF-8. */
public final class Tuples {

    private static final byte NULL = 'n';
    private static final byte TEXT = 't';

    /** A large value that an update has left as it was. */
    private static final byte UNCHANGED = 'u';

    private Tuples() {}

    /** The tuple at the buffer's position, which moves past it. */
    public static ByteBuffer take(ByteBuffer message) {
        int start = message.position();
        for (int columns = message.getShort(); columns > 0; columns--) {
            skipField(message);
        }
        return message.slice(start, message.position() - start);
    }

    private static byte skipField(ByteBuffer tuple) {
        byte mark = tuple.get();
        if (mark == TEXT) {
            int length = tuple.getInt();
            tuple.position(tuple.position() + length);
        }
        return mark;
    }

    /** The row after an update, with its unchanged values copied from the row before. */
    public static ByteBuffer complete(ByteBuffer before, ByteBuffer after) {
        if (!hasUnchanged(after.duplicate())) {
            return after;
        }
        ByteBuffer old = before.duplicate();
        ByteBuffer now = after.duplicate();
        ByteBuffer whole =
                ByteBuffer.allocate(old.remaining() + now.remaining()).putShort(now.getShort());
        for (int columns = old.getShort(); columns > 0; columns--) {
            int oldStart = old.position();
            int nowStart = now.position();
            skipField(old);
            whole.put(
                    skipField(now) == UNCHANGED
                            ? old.slice(oldStart, old.position() - oldStart)
                            : now.slice(nowStart, now.position() - nowStart));
        }
        return whole.flip();
    }

    private static boolean hasUnchanged(ByteBuffer tuple) {
        for (int columns = tuple.getShort(); columns > 0; columns--) {
            if (skipField(tuple) == UNCHANGED) {
                return true;
            }
        }
        return false;
    }

    /** The texts of a whole tuple. */
    public static List<@Nullable String> fields(ByteBuffer tuple) {
        return fields(tuple, Integer.MAX_VALUE);
    }

    /** The first texts, for which the tuple need not be whole. A malformed one gives an {@link IllegalArgumentException}. */
    public static List<@Nullable String> fields(ByteBuffer tuple, int most) {
        ByteBuffer in = tuple.duplicate();
        try {
            int columns = Math.min(most, in.getShort());
            List<@Nullable String> fields = new ArrayList<>(columns);
            for (int i = 0; i < columns; i++) {
                byte mark = in.get();
                Assert.isTrue(mark == TEXT || mark == NULL, "a value is missing");
                fields.add(mark == TEXT ? text(in, in.getInt()) : null);
            }
            return fields;
        } catch (BufferUnderflowException cut) {
            throw new IllegalArgumentException("the tuple ends early", cut);
        }
    }

    /** The next bytes as text. */
    public static String text(ByteBuffer in, int length) {
        Assert.isTrue(length >= 0 && length <= in.remaining(), "the text ends early");
        String text = new String(in.array(), in.arrayOffset() + in.position(), length, StandardCharsets.UTF_8);
        in.position(in.position() + length);
        return text;
    }
}
