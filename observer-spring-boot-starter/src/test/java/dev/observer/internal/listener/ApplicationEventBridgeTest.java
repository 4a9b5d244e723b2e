package dev.observer.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.selection.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.support.GenericApplicationContext;

class ApplicationEventBridgeTest {

    @Test
    void publishesThroughTheMulticasterWhereSpringHasNoMethodThatListsListeners() {
        List<ApplicationEvent> heard = new ArrayList<>();
        DatabaseEvent event = ChangesMissed.builder("a test").table("t").build();
        try (GenericApplicationContext context = new GenericApplicationContext()) {
            context.refresh();
            context.addApplicationListener(heard::add);

            new ApplicationEventBridge(
                            List.of(context),
                            new Delivery(
                                    new Backlog(Settings.defaults(
                                                    new Selection(List.of(), List.of(), List.of(), List.of()),
                                                    "observer")
                                            .delivery()),
                                    1,
                                    Duration.ofMinutes(1)),
                            ApplicationEventBridge.listenersMethod("renamed"))
                    .on(event);

            assertThat(heard).containsExactly(event);
        }
    }
}
