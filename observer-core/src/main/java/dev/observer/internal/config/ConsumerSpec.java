package dev.observer.internal.config;

import dev.observer.Position;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A durable consumer as it is declared.
 *
 * @param snapshot whether it starts with the existing rows
 * @param after where it starts instead when it is new, or null
 * @param destination stands for where it writes, if that is a part of its declaration; or else empty
 */
public record ConsumerSpec(
        Kind kind,
        String name,
        List<TableFilter> tables,
        boolean snapshot,
        @Nullable Position after,
        String destination) {
    /** What it does with its changes. Some kinds have names of their own, by which any instance knows them. */
    public enum Kind {
        LISTENER,
        OUTBOX,
        INBOX,
        REPLICA,
        KAFKA;

        /** Whether only a consumer of this kind can have the name. */
        public boolean reserves(String name) {
            return switch (this) {
                case LISTENER, OUTBOX -> false;
                case INBOX -> name.equals("inbox");
                case REPLICA -> name.startsWith(ReplicaSpec.CONSUMER);
                case KAFKA -> name.startsWith("kafka.");
            };
        }
    }

    public ConsumerSpec(Kind kind, String name, List<TableFilter> tables, boolean snapshot) {
        this(kind, name, tables, snapshot, null, "");
    }

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");

    public ConsumerSpec {
        if (!NAME.matcher(name).matches()) {
            throw new ConfigurationException(
                    "\"" + name + "\" cannot name a durable consumer.",
                    "Use at most 100 letters, digits, dots, dashes and underscores.");
        }
    }

    /** For a name that a user has chosen, which must not be one that Observer's own consumers have. */
    public static ConsumerSpec ofUser(
            Kind kind, String name, List<TableFilter> tables, boolean snapshot, @Nullable Position after) {
        if (Arrays.stream(Kind.values()).anyMatch(own -> own.reserves(name))) {
            throw new ConfigurationException(
                    "\"" + name
                            + "\" cannot name a durable listener: \"inbox\" and names that start with \"replica.\" or \"kafka.\" are Observer's own.",
                    "Choose another.");
        }
        return new ConsumerSpec(kind, name, tables, snapshot, after, "");
    }

    /** Its own tables, under the application's exclusions. */
    public Selection within(Selection all) {
        return new Selection(tables, all.excluded(), all.keysOnly(), all.hidden());
    }
}
