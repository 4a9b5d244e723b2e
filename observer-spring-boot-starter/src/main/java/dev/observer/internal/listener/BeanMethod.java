package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.Order;
import org.springframework.util.ReflectionUtils;

/** An annotated method of a bean. The bean is looked up at each call, so none is created early. */
record BeanMethod(BeanFactory beans, String beanName, Method method) {
    <A extends Annotation> A annotation(Class<A> type) {
        return requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, type));
    }

    int order() {
        Order order = AnnotatedElementUtils.findMergedAnnotation(method, Order.class);
        return order == null ? Ordered.LOWEST_PRECEDENCE : order.value();
    }

    /** Fails now rather than at the first call. */
    void requireInvocable() {
        Class<?> beanType = beans.getType(beanName);
        if (beanType != null) {
            invocable(beanType);
        }
    }

    void invoke(Object... arguments) {
        Object bean = beans.getBean(beanName);
        ReflectionUtils.invokeMethod(invocable(bean.getClass()), bean, arguments);
    }

    private Method invocable(Class<?> beanType) {
        try {
            Method invocable = AopUtils.selectInvocableMethod(method, beanType);
            ReflectionUtils.makeAccessible(invocable);
            return invocable;
        } catch (IllegalStateException unreachable) {
            throw new ConfigurationException(
                    "Listener method " + ChangeListenerMethod.describe(method)
                            + " cannot be called through the proxy of bean \"" + beanName + "\".",
                    "Make the method non-private, and declare it in the bean's interface if the proxy has only that.",
                    unreachable);
        }
    }
}
