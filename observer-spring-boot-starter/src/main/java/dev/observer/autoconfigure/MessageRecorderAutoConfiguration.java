package dev.observer.autoconfigure;

import dev.observer.internal.codec.Adapters;
import dev.observer.internal.messaging.MemoryMessages;
import dev.observer.internal.messaging.MessageFormat;
import dev.observer.internal.messaging.Tracing;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.test.MessageRecorder;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.test.context.event.BeforeTestExecutionEvent;
import org.springframework.test.context.event.BeforeTestMethodEvent;
import org.springframework.test.context.event.TestContextEvent;

/** The beans that {@code @RecordMessages} provides. Only that annotation imports this, and the real beans give way. */
@AutoConfiguration(before = ObserverAutoConfiguration.class)
final class MessageRecorderAutoConfiguration {

    @Bean
    MemoryMessages observerMemoryMessages(ConfigurableListableBeanFactory beans, Environment environment) {
        return new MemoryMessages(new MessageFormat(
                () -> Adapters.codec(beans, beans.getBeanClassLoader()),
                () -> Tracing.NONE,
                PropertiesBinder.bind(environment).messaging().maxSize().toBytes()));
    }

    @Bean
    @Primary
    Outbox observerMemoryOutbox(MemoryMessages messages) {
        return messages.outbox();
    }

    @Bean
    @Primary
    Inbox observerMemoryInbox(MemoryMessages messages) {
        return messages.inbox();
    }

    @Bean
    MessageRecorder observerMessageRecorder(MemoryMessages messages) {
        return messages::published;
    }

    @Bean
    Reset observerMessageReset(MemoryMessages messages) {
        return new Reset(messages);
    }

    /** Records during each test method, and not during its set-up. */
    record Reset(MemoryMessages messages) implements ApplicationListener<TestContextEvent> {

        @Override
        public void onApplicationEvent(TestContextEvent event) {
            if (event instanceof BeforeTestMethodEvent) {
                messages.clear();
            } else if (event instanceof BeforeTestExecutionEvent) {
                messages.forgetPublished();
            }
        }

        @Override
        public boolean supportsAsyncExecution() {
            return false;
        }
    }
}
