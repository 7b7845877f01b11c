import { Component, type ReactNode } from "react";
import { ErrorNote, LoadError } from "./Status";

interface ErrorBoundaryProps {
  children: ReactNode;
  /** Drawn above the error, so that a part which has lost its own header keeps a way out. */
  header?: ReactNode;
}

/** How the browsers, and Vite for a style sheet, word a failed import. */
const NOT_LOADED = /imported module|module script|preload CSS/;

/** Keeps a fault in one part from blanking the window. */
export class ErrorBoundary extends Component<ErrorBoundaryProps, { error: unknown }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (error === null) return this.props.children;
    return (
      <>
        {this.props.header}
        {NOT_LOADED.test(String(error)) ? (
          <LoadError error={error} />
        ) : (
          <ErrorNote error={error} onRetry={() => this.setState({ error: null })} className="m-auto p-4" />
        )}
      </>
    );
  }
}
