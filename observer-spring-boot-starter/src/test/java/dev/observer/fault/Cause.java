package dev.observer.fault;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The alarms that a fault gives cause for: a {@code ChangesMissed}, a pause at a gap, or a snapshot. Each is either required,
 * or allowed with the reason why the run cannot know whether it is due. Any other is forbidden.
 */
record Cause(List<Alarm> alarms) {

    static final Set<String> LIVE = Set.of(Oracle.LIVE);
    static final Set<String> DURABLE = Set.of(Oracle.LEDGER, Oracle.NET, Oracle.INDEX, Oracle.HOOK);
    static final Set<String> ALL = Set.of(Oracle.LIVE, Oracle.LEDGER, Oracle.NET, Oracle.INDEX, Oracle.HOOK);

    private static final String RESTORED = "restored";

    static final Cause NONE = new Cause(List.of());
    static final Cause SNAPSHOT = requiring(Copy.SNAPSHOT, Set.of(Oracle.INDEX));
    static final Cause RESTORE = requiring(RESTORED, ALL);
    static final Cause RESTORE_WHILE_DOWN = whileDown(RESTORED);
    static final Cause PRUNING = requiring("fell behind", DURABLE)
            .allowing("fell behind", LIVE, "the live listener's reader may have read past what is pruned");

    /**
     * @param reason a regular expression, which the gap's reason contains
     * @param doubt why it cannot be required; null if it is
     */
    record Alarm(String reason, Set<String> copies, String doubt) {

        boolean isRequired() {
            return doubt == null;
        }

        /** A snapshot comes without a reason. */
        boolean explains(String copy, String heard) {
            return copies.contains(copy)
                    && (heard.equals(Copy.SNAPSHOT)
                            || Pattern.compile(reason).matcher(heard).find());
        }
    }

    static Cause requiring(String reason, Set<String> copies) {
        return new Cause(List.of(new Alarm(reason, copies, null)));
    }

    /** For changes that are lost while no instance runs. */
    static Cause whileDown(String reason) {
        return requiring(reason, DURABLE)
                .allowing(reason, LIVE, "the live listener starts anew, before or after the gap is logged");
    }

    Cause allowing(String reason, Set<String> copies, String doubt) {
        return new Cause(Stream.concat(alarms.stream(), Stream.of(new Alarm(reason, copies, doubt)))
                .toList());
    }

    /** Each of its gaps may give this reason in place of its own. */
    Cause orFor(String reason) {
        return new Cause(alarms.stream()
                .map(alarm -> new Alarm(alarm.reason() + "|" + reason, alarm.copies(), alarm.doubt()))
                .toList());
    }

    List<Alarm> requiredOf(String copy) {
        return alarms.stream()
                .filter(alarm -> alarm.isRequired() && alarm.copies().contains(copy))
                .toList();
    }

    boolean mayAlarm(String copy) {
        return alarms.stream().anyMatch(alarm -> alarm.copies().contains(copy));
    }

    boolean isRestore() {
        return alarms.stream().anyMatch(alarm -> alarm.reason().contains(RESTORED));
    }
}
