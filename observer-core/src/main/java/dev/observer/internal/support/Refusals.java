package dev.observer.internal.support;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Runs checks that do not depend on each other, so that one start-up tells all that is missing. */
public final class Refusals {

    /** It throws a {@link ConfigurationException} for what is missing. */
    public interface Check {

        void run() throws SQLException;
    }

    private Refusals() {}

    /** A check that fails in another way is passed over if any refuses, since what is missing may be the cause. */
    public static void checkAll(Check... checks) throws SQLException {
        List<ConfigurationException> refusals = new ArrayList<>();
        List<SQLException> failures = new ArrayList<>();
        for (Check check : checks) {
            try {
                check.run();
            } catch (ConfigurationException refusal) {
                refusals.add(refusal);
            } catch (SQLException failure) {
                failures.add(failure);
            }
        }
        if (!refusals.isEmpty()) {
            throw refusals.size() == 1 ? refusals.get(0) : together(refusals);
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private static ConfigurationException together(List<ConfigurationException> refusals) {
        ConfigurationException all = new ConfigurationException(
                refusals.stream().map(ConfigurationException::problem).collect(Collectors.joining("\n")),
                refusals.stream()
                        .map(refusal -> refusal.remedy().strip())
                        .collect(Collectors.joining("\n\n", "\n\n", "\n")));
        refusals.stream().filter(refusal -> refusal.getCause() != null).forEach(all::addSuppressed);
        return all;
    }
}
