import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import 'uplot/dist/uPlot.min.css';
import { queryClient } from './api/queries.ts';
import { App } from './app.tsx';
import './styles/index.css';
import { applyTheme } from './theme.ts';
import { FaultBoundary } from './ui/fault-boundary.tsx';

applyTheme();
createRoot(document.getElementById('console') ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <FaultBoundary>
        <App />
      </FaultBoundary>
    </QueryClientProvider>
  </StrictMode>,
);
