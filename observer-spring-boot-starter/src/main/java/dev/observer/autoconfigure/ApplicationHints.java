package dev.observer.autoconfigure;

import dev.observer.ChangeListener;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.OutboxListener;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Prepares, ahead of time, what Observer does with the application's own beans: it generates the wrapper of each
 * DataSource, and names the listener methods with the types that they take.
 */
final class ApplicationHints implements BeanRegistrationAotProcessor {

    private static final List<Class<? extends Annotation>> LISTENERS =
            List.of(ChangeListener.class, OutboxListener.class, InboxListener.class);

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        List<Method> listeners = listeners(type);
        boolean dataSource = DataSource.class.isAssignableFrom(type);
        boolean manager = PlatformTransactionManager.class.isAssignableFrom(type);
        if (listeners.isEmpty() && !dataSource && !manager) {
            return null;
        }
        return (generation, code) -> {
            RuntimeHints hints = generation.getRuntimeHints();
            listeners.forEach(listener -> registerListener(hints, listener));
            if (dataSource) {
                registerWrapper(hints, type);
            }
            if (dataSource || manager) {
                // Their getters, such as those of the URL and of the DataSource, are in no interface.
                hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
            }
        };
    }

    private static List<Method> listeners(Class<?> type) {
        try {
            return List.of(ReflectionUtils.getUniqueDeclaredMethods(
                    type,
                    method -> LISTENERS.stream()
                            .anyMatch(annotation -> AnnotatedElementUtils.hasAnnotation(method, annotation))));
        } catch (IllegalStateException | LinkageError namesAbsentClasses) {
            return List.of();
        }
    }

    private static void registerListener(RuntimeHints hints, Method listener) {
        hints.reflection().registerMethod(listener, ExecutableMode.INVOKE);
        new BindingReflectionHintsRegistrar()
                .registerReflectionHints(hints.reflection(), listener.getGenericParameterTypes());
    }

    private static void registerWrapper(RuntimeHints hints, Class<?> type) {
        Class<?> wrapper = DataSourceProxy.proxyClass(type);
        if (Proxy.isProxyClass(wrapper)) {
            hints.proxies().registerJdkProxy(wrapper.getInterfaces());
        }
    }
}
