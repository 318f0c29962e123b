@echo off
rem Double-click to open idres. uv fetches Python and the libraries the first time.
setlocal
title idres
set "PATH=%PATH%;%USERPROFILE%\.local\bin;%LOCALAPPDATA%\Microsoft\WinGet\Links"
if not exist "%~dp0pyproject.toml" (
  echo Unpack the whole zip file first: right-click it and choose Extract All.
  goto failed
)
rem Unlike cd, pushd also enters a network folder.
pushd "%~dp0"
where /q uvx && goto open
choice /c yn /m "idres needs uv, which installs Python for it. Get uv from astral.sh now"
if not errorlevel 2 powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
where /q uvx && goto open
echo uv is not installed. See https://docs.astral.sh/uv/ for other ways to get it.
goto failed

:open
echo Starting idres. The first time takes a few minutes. Keep this window open while you work.
rem A company proxy has a certificate of its own, which only the system knows.
set UV_SYSTEM_CERTS=1
uvx --from . idres %* && exit /b 0

:failed
pause
exit /b 1
